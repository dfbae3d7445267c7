//.kernel blocks
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 1 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemptionR0Only -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 1 -GRFBumpUpNumber 2 "
//.instCount 44
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0034    | :uq      |    0x8 | r1       | inline+0x0       |
// | V0035    | :uq      |    0x8 | r1+0x8   | inline+0x8       |
// | V0036    | :uq      |    0x8 | r1+0x10  | inline+0x10      |
// | V0037    | :d       |    0x4 | r1+0x18  | inline+0x18      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
// B001: Preds:{B000},  Succs:{}
// _main:
(W)     mov (16|M0)              r2.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     shl (1|M0)               r1.7<1>:d     r1.6<0;1,0>:d     1:w               {A@1}             //  ALU pipe: int; $4
(W)     shl (1|M0)               r1.12<1>:d    r2.1<0;1,0>:d     4:w               {I@3}             //  ALU pipe: int; $2
(W)     shl (1|M0)               r1.13<1>:d    r2.6<0;1,0>:d     3:w                                 //  ALU pipe: int; $3
(W)     add (1|M0)               r1.9<1>:d     r1.6<0;1,0>:d     -1:w                                //  ALU pipe: int; $6
(W)     add (1|M0)               r1.8<1>:d     r1.7<0;1,0>:d     -1:w               {I@4}            //  ALU pipe: int; $5
(W)     mov (1|M0)               r7.0<1>:uq    r1.0<0;1,0>:q                                         //  ALU pipe: int; $7
(W)     mov (1|M0)               r7.7<1>:ud    0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $7
(W)     mov (1|M0)               r16.0<1>:uq   r1.1<0;1,0>:q                                         //  ALU pipe: int; $8
(W)     mov (1|M0)               r16.7<1>:ud   0xF0F:uw                                              //  bkl2d.shape = 1x16x16; ALU pipe: int; $8
(W)     mov (1|M0)               r7.5<1>:ud    r1.12<0;1,0>:d                   {I@7}                //  blk2d.X; ALU pipe: int; $7
(W)     mov (1|M0)               r16.5<1>:ud   r1.12<0;1,0>:d                                        //  blk2d.X; ALU pipe: int; $8
(W)     mov (1|M0)               r7.6<1>:ud    r1.13<0;1,0>:d                   {I@7}                //  blk2d.Y; ALU pipe: int; $7
(W)     mov (1|M0)               r16.6<1>:ud   r1.13<0;1,0>:d                                        //  blk2d.Y; ALU pipe: int; $8
(W)     mov (2|M0)               r7.2<1>:ud    r1.8<1;1,0>:d                    {I@7}                //  blk2d.widthM1; ALU pipe: int; $7
(W)     mov (1|M0)               r7.4<1>:ud    r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $7
(W)     mov (2|M0)               r16.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $8
(W)     mov (1|M0)               r16.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $8
        load_block2d.ugm.d16.a64 (1|M0)  r3:4   [r7:1]             {I@3,$0} // ex_desc:0x0; desc:0x2400203 // $7
        load_block2d.ugm.d16v.a64 (1|M0)  r8:8  [r16:1]            {I@1,$1} // ex_desc:0x0; desc:0x2800283 // $8
(W)     mov (1|M0)               r17.0<1>:uq   r1.0<0;1,0>:q                                         //  ALU pipe: int; $11
(W)     mov (1|M0)               r17.7<1>:ud   0x71F:uw                                              //  bkl2d.shape = 1x32x8; ALU pipe: int; $11
(W)     mov (1|M0)               r26.0<1>:uq   r1.2<0;1,0>:q                                         //  ALU pipe: int; $13
(W)     mov (1|M0)               r26.7<1>:ud   0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $13
(W)     mov (16|M0)              r127.0<1>:f   r2.0<1;1,0>:f                                         //  ALU pipe: float; $14
(W)     mov (1|M0)               r26.5<1>:ud   r1.12<0;1,0>:d                                        //  blk2d.X; ALU pipe: int; $13
(W)     add (2|M0)               r17.5<1>:ud   r1.12<1;1,0>:d    32:w                                //  ALU pipe: int; $9
(W)     mov (1|M0)               r26.6<1>:ud   r1.13<0;1,0>:d                                        //  blk2d.Y; ALU pipe: int; $13
(W)     mov (2|M0)               r17.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $11
(W)     mov (1|M0)               r17.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $11
(W)     mov (2|M0)               r26.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $13
(W)     mov (1|M0)               r26.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $13
        load_block2d.ugm.d16.a64.ca.ca (1|M0)  null:0 [r17:1]      {I@3,$2} // ex_desc:0x0; desc:0x2080203 // $11
        sync.nop                             null                             {$1.dst}               // $12
        dpas.8x8 (16|M0)         r18:f         null:f            r8:hf             r3.0:hf          {$0} // $12
        store_block2d.ugm.d32.a64 (1|M0)  [r26:1] r18:8            {I@1,$0} // ex_desc:0x0; desc:0x2000407 // $13
(W)     send.gtwy (1|M0)         null     r127  null:0  0x0            0x02000010           {EOT,F@1,$3} // wr:1+0, rd:0; end of thread // $14
L640:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 38
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 4
//.allAtOneDistNum: 2
//.syncInstCount: 1
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 1
//.AfterReadTokenDepCount: 0
