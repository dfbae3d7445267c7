//.kernel blocks
//.platform XE3P_CRI
//.thread_config numGRF=32, numAcc=4, numSWSB=32
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 1 "
//.full_options "-emitLocation -autoGRFSelection -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemption -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -maxGRFNum 256 -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 1 -enableEfficient64b -GRFBumpUpNumber 2 "
//.instCount 42
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0041    | :uq      |    0x8 | r1       | inline+0x0       |
// | V0042    | :uq      |    0x8 | r1+0x8   | inline+0x8       |
// | V0034    | :uq      |    0x8 | r1+0x10  | inline+0x10      |
// | V0035    | :uq      |    0x8 | r1+0x18  | inline+0x18      |
// | V0036    | :uq      |    0x8 | r1+0x20  | inline+0x20      |
// | V0037    | :d       |    0x4 | r1+0x28  | inline+0x28      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
cross_thread_prolog:
(W)     mov (1|M0)               s0.3<1>:uq    0x0:uq                                                //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: S0; 
// B001: Preds:{B000},  Succs:{}
// _main:
(W)     mov (16|M0)              r2.0<1>:ud    r0.0<1;1,0>:ud                   {Compacted}          //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     shl (1|M0)               r3.0<1>:d     r1.10<0;1,0>:d    1:w               {Compacted,A@1}   //  ALU pipe: int; $4
(W)     shl (1|M0)               r3.8<1>:d     r2.1<0;1,0>:d     4:w               {I@3}             //  ALU pipe: int; $2
(W)     shl (1|M0)               r3.9<1>:d     r2.6<0;1,0>:d     3:w                                 //  ALU pipe: int; $3
(W)     add (1|M0)               r3.5<1>:d     r1.10<0;1,0>:d    -1:w                                //  ALU pipe: int; $6
(W)     add (1|M0)               r3.4<1>:d     r3.0<0;1,0>:d     -1:w               {I@4}            //  ALU pipe: int; $5
(W)     mov (1|M0)               r8.0<1>:uq    r1.2<0;1,0>:q                                         //  ALU pipe: int; $7
(W)     mov (1|M0)               r8.7<1>:ud    0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $7
(W)     mov (1|M0)               r17.0<1>:uq   r1.3<0;1,0>:q                                         //  ALU pipe: int; $8
(W)     mov (1|M0)               r17.7<1>:ud   0xF0F:uw                                              //  bkl2d.shape = 1x16x16; ALU pipe: int; $8
(W)     mov (1|M0)               r8.5<1>:ud    r3.8<0;1,0>:d                    {I@7}                //  blk2d.X; ALU pipe: int; $7
(W)     mov (1|M0)               r17.5<1>:ud   r3.8<0;1,0>:d                                         //  blk2d.X; ALU pipe: int; $8
(W)     mov (1|M0)               r8.6<1>:ud    r3.9<0;1,0>:d                    {I@7}                //  blk2d.Y; ALU pipe: int; $7
(W)     mov (1|M0)               r17.6<1>:ud   r3.9<0;1,0>:d                                         //  blk2d.Y; ALU pipe: int; $8
(W)     mov (2|M0)               r8.2<1>:ud    r3.4<1;1,0>:d                    {I@7}                //  blk2d.widthM1; ALU pipe: int; $7
(W)     mov (1|M0)               r8.4<1>:f     r3.4<0;1,0>:f                                         //  blk2d.pitchM1; ALU pipe: float; $7
(W)     mov (2|M0)               r17.2<1>:ud   r3.4<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $8
(W)     mov (1|M0)               r17.4<1>:f    r3.4<0;1,0>:f                                         //  blk2d.pitchM1; ALU pipe: float; $8
        sendg.ugm (1|M0)         r4       r8:1  null:0  0x8803 {A@2,$0} // load_block2d.ugm.d16.a64 [src0] // $7
        sendg.ugm (1|M0)         r9       r17:1  null:0  0x8A03 {A@1,$1} // load_block2d.ugm.d16v.a64 [src0] // $8
(W)     mov (1|M0)               r18.0<1>:uq   r1.2<0;1,0>:q                                         //  ALU pipe: int; $11
(W)     mov (1|M0)               r18.7<1>:ud   0x71F:uw                                              //  bkl2d.shape = 1x32x8; ALU pipe: int; $11
(W)     mov (1|M0)               r27.0<1>:uq   r1.4<0;1,0>:q                                         //  ALU pipe: int; $13
(W)     mov (1|M0)               r27.7<1>:ud   0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $13
(W)     mov (1|M0)               r27.5<1>:ud   r3.8<0;1,0>:d                                         //  blk2d.X; ALU pipe: int; $13
(W)     add (2|M0)               r18.5<1>:ud   r3.8<1;1,0>:d     32:w                                //  ALU pipe: int; $9
(W)     mov (1|M0)               r27.6<1>:ud   r3.9<0;1,0>:d                                         //  blk2d.Y; ALU pipe: int; $13
(W)     mov (2|M0)               r18.2<1>:ud   r3.4<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $11
(W)     mov (1|M0)               r18.4<1>:f    r3.4<0;1,0>:f                                         //  blk2d.pitchM1; ALU pipe: float; $11
(W)     mov (2|M0)               r27.2<1>:ud   r3.4<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $13
(W)     mov (1|M0)               r27.4<1>:f    r3.4<0;1,0>:f                                         //  blk2d.pitchM1; ALU pipe: float; $13
        sendg.ugm (1|M0)         null     r18:1  null:0  0x98803 {A@2,$2} // rd:0 B; load_block2d.ugm.d16.a64.ca.ca.ca [src0] // $11
        sync.nop                             null                             {$1.dst}               // $12
        dpas.8x8 (16|M0)         r19:f         null:f            r9:hf             r4.0:hf          {$0} // $12
        sendg.ugm (1|M0)         null     r27:1  r19:8  0x9007 {A@1,$0} // rd:0 B; store_block2d.ugm.d32.a64 [src0] // $13
(W)     sendg.gtwy (1|M0)        null     r0:1  null:0  0x0 {EOT,$3} // rd:0 B; end of thread        // $14
L592:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 36
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 0
//.allAtOneDistNum: 4
//.syncInstCount: 1
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 1
//.AfterReadTokenDepCount: 0
