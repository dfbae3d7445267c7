//.kernel private_array
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 2 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemptionR0Only -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortonspill -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 2 -GRFBumpUpNumber 2 "
//.instCount 61
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 
//.private memory size 128000


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0039    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0037    | :d x 3   |    0xC | r2       | inline+0x0       |
// | V0038    | :d x 3   |    0xC | r2+0xC   | inline+0xC       |
// | V0034    | :uq      |    0x8 | r2+0x18  | inline+0x18      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     mov (16|M0)              r127.0<1>:ud  0x0:ud                                                //  ALU pipe: int; 
(W)     and (1|M0)               r127.2<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     and (1|M0)               r127.0<1>:uw  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@2}           //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     mad (1|M0)               r127.0<1>:ud  r127.2<0;0>:ud    r127.0<0;0>:uw    0x40:uw              {I@1} //  ALU pipe: int; 
(W)     mov (8|M0)               r2.0<1>:ud    r1.0<1;1,0>:ud                                        //  ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.cc (1|M0)  r1:1 bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6219D500 // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud              {$0.src} //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
// B002: Preds:{B001},  Succs:{B003}
// _main:
(W)     mov (16|M0)              r3.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     mov (8|M0)               r4.0<1>:w     0x76543210:v                               {A@1}      //  ALU pipe: int; $2
(W)     mul (1|M0)               acc0.0<1>:d   r2.3<0;1,0>:d     r3.2<0;1,0>:uw   {I@3}              //  ALU pipe: int; $7
(W)     add (8|M0)               r4.8<1>:w     r4.0<1;1,0>:w     8:w               {I@2}             //  ALU pipe: int; $3
(W)     macl (1|M0)              r7.0<1>:d     r2.3<0;1,0>:d     r3.1<0;1,0>:d                       //  ALU pipe: int; $9
(W)     add (16|M0)              r4.16<1>:w    r4.0<1;1,0>:w     16:w               {I@2}            //  ALU pipe: int; $4
        add (32|M0)              r8.0<1>:d     r7.0<0;1,0>:d     r1.0<1;1,0>:uw   {@2,$0.dst}        //  ALU pipe: int; $9
        shl (32|M0)              r5.0<1>:d     r4.0<1;1,0>:uw    2:w               {I@2}             //  ALU pipe: int; $6
(W)     mov (1|M0)               r2.8<1>:d     0:w                                                   //  ALU pipe: int; $10
// B003: Preds:{B004, B002},  Succs:{B004, B005}
_0_004:
(W)     shl (1|M0)               r2.9<1>:d     r2.8<0;1,0>:d     2:w               {I@1}             //  ALU pipe: int; $14
(W)     mul (1|M0)               acc0.0<1>:d   r2.8<0;1,0>:d     r2.16<0;1,0>:uw                     //  ALU pipe: int; $12
(W)     macl (1|M0)              r10.0<1>:d    r2.8<0;1,0>:d     r2.8<0;1,0>:d    {Compacted}        //  ALU pipe: int; $13
(W)     mul (1|M0)               r2.10<1>:d    r2.9<0;1,0>:d     32:w               {I@3}            //  ALU pipe: int; $15
        sync.nop                             null                             {Compacted,F@1}        // $17
(W)     shr (1|M0)               a0.0<1>:ud    r3.5<0;1,0>:ud    0x4:uw              {$1.src}        //  ALU pipe: int; $17
        add3 (32|M0)             r11.0<1>:d    r8.0<1;0>:d       r2.0<0;0>:d       r10.0<0>:d       {Compacted,I@3} //  ALU pipe: int; $13 R{} IR{}{E:4,E:1,E:5,},  R{r2,r10,} IR{} {BC=1}
        add (32|M0)              r13.0<1>:d    r5.0<1;1,0>:d     r2.10<0;1,0>:d   {Compacted,I@3}    //  ALU pipe: int; $16
(W)     cmp (32|M0)   (lt)f0.0   null<1>:ud    r2.8<0;1,0>:ud    0x3E7:uw                            //  ALU pipe: int; $19
        store.ugm.d32.a32.wb.wb (32|M0)  ss[a0.0][r13:2] r11:2     {I@2,$1} // ex_desc:a0.0; desc:0x440E0504 // $18
(W&~f0.0) jmpi                               _0_005                                                  //  ALU pipe: int; $20
// B004: Preds:{B003},  Succs:{B003}
_0_006:
(W)     add (1|M0)               r2.8<1>:d     r2.8<0;1,0>:d     1:w                                 //  ALU pipe: int; $22
(W)     jmpi                                 _0_004                                                  // $23
// B005: Preds:{B003},  Succs:{}
_0_005:
(W)     mul (1|M0)               acc0.0<1>:ud  r2.3<0;1,0>:ud    r3.2<0;1,0>:uw                      //  ALU pipe: int; $25
(W)     macl (1|M0)              r16.0<1>:ud   r2.3<0;1,0>:ud    r3.1<0;1,0>:ud                      //  ALU pipe: int; $26
(W)     mul (1|M0)               acc0.0<1>:ud  r2.3<0;1,0>:ud    r3.2<0;1,0>:uw                      //  ALU pipe: int; $26
(W)     mach (1|M0)              r15.0<1>:d    r2.3<0;1,0>:ud    r3.1<0;1,0>:ud                      //  ALU pipe: int; 
        mov (16|M0)              r31.0<4>:uw   r1.0<1;1,0>:uw                                        //  ALU pipe: int; $37
        mov (16|M16)             r33.0<4>:uw   r1.16<1;1,0>:uw                                       //  ALU pipe: int; $37
(W)     mov (1|M0)               r16.1<1>:d    r15.0<0;1,0>:d                   {I@3}                //  ALU pipe: int; $31
(W)     shr (1|M0)               a0.0<1>:ud    r3.5<0;1,0>:ud    0x4:uw              {$1.src}        //  ALU pipe: int; $46
        add (16|M0)              r35.0<1>:q    r16.0<0;1,0>:q    r31.0<4;1,0>:uw  {I@2}              //  ALU pipe: int; $37
        add (16|M16)             r37.0<1>:q    r16.0<0;1,0>:q    r33.0<4;1,0>:uw                     //  ALU pipe: int; $37
        add (16|M0)              r39.0<1>:q    r35.0<1;1,0>:q    r2.0<0;1,0>:ud   {I@2}              //  ALU pipe: int; $39
        add (16|M16)             r41.0<1>:q    r37.0<1;1,0>:q    r2.0<0;1,0>:ud   {I@2}              //  ALU pipe: int; $39
        shl (16|M0)              r43.0<1>:q    r39.0<1;1,0>:q    2:w               {Compacted,I@2}   //  ALU pipe: int; $40
        shl (16|M16)             r45.0<1>:q    r41.0<1;1,0>:q    2:w               {Compacted,I@2}   //  ALU pipe: int; $40
        add (16|M0)              r17.0<1>:q    r43.0<1;1,0>:q    r2.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $41
        add (16|M16)             r19.0<1>:q    r45.0<1;1,0>:q    r2.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $41
        load.ugm.d32.a64 (32|M0)  r21:2         [r17:4]            {I@1,$2} // ex_desc:0x0; desc:0x8200580 // $42
(W)     mov (16|M0)              r127.0<1>:f   r3.0<1;1,0>:f                    {Compacted}          //  ALU pipe: float; $49
        shl (32|M0)              r23.0<1>:d    r21.0<1;1,0>:d    2:w               {Compacted,$2.dst} //  ALU pipe: int; $43
        mul (32|M0)              r25.0<1>:d    r23.0<1;1,0>:d    32:w               {Compacted,I@1}  //  ALU pipe: int; $44
        add (32|M0)              r27.0<1>:d    r5.0<1;1,0>:d     r25.0<1;1,0>:d   {Compacted,I@1}    //  ALU pipe: int; $45
        load.ugm.d32.a32.ca.ca (32|M0)  r29:2   ss[a0.0][r27:2]    {I@1,$3} // ex_desc:a0.0; desc:0x44280500 // $47
        store.ugm.d32.a64 (32|M0)  [r17:4]      r29:2              {$3} // ex_desc:0x0; desc:0x8000584 // $48
(W)     send.gtwy (1|M0)         null     r127  null:0  0x0            0x02000010           {EOT,F@1,$4} // wr:1+0, rd:0; end of thread // $49
L816:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x2:ud                                                // 


//.BankConflicts: 1
//.ByteRMWs: 0
//


//.numALUInst: 53
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 10
//.allAtOneDistNum: 3
//.syncInstCount: 1
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 2
//.AfterReadTokenDepCount: 3
